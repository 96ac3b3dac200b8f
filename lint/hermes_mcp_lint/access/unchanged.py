"""Detects an unchanged deployment without computing its access."""

from hermes_mcp_lint.context.rule_context import RuleContext


def is_deployment_unchanged(before: RuleContext, after: RuleContext) -> bool:
    """Return whether the files, variables and tool lists of `before` and `after` are equal."""
    if after.connection_results or after.earlier_target or after.without_new_overlay:
        return False
    return _collect_inputs(before) == _collect_inputs(after)


def _collect_inputs(context: RuleContext) -> list[object]:
    inputs = context.inputs
    documents = [inputs.config, inputs.overlay, inputs.backup, inputs.cron_jobs, inputs.schema_cache]
    documents.append(inputs.webhook_subscriptions)
    documents += [document for plugin in inputs.plugins for document in (plugin.manifest, plugin.servers)]
    return [
        [document and document.text for document in documents],
        [plugin.key for plugin in inputs.plugins],
        None if context.host.is_off else context.host.variables,
        {name: (saved.identity, saved.capabilities, saved.tools.keys()) for name, saved in context.snapshot.items()},
    ]
