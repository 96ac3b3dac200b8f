"""The contexts in which each policy must hold."""

from collections.abc import Iterator
from copy import replace

from hermes_mcp_lint.context.rule_context import RuleContext


def iterate_policy_contexts(context: RuleContext) -> Iterator[tuple[int, RuleContext]]:
    """Yield a context for each policy, with the index of its settings in `Settings.list_sources()`.

    An enclosing policy is also checked on the config as its own settings load it, so that a nested
    `hermes-version`, `managed-dir`, `host` or `partial-configs` hides no violation.
    """
    if context.settings.policy:
        yield 0, context
    for index, settings in enumerate(context.settings.enclosing, start=1):
        yield index, replace(context, settings=settings)
        for variant in context.policy_contexts:
            if variant.settings == settings:
                yield index, _apply_variant(context, variant)


def _apply_variant(context: RuleContext, variant: RuleContext) -> RuleContext:
    """Keep the text, history and tool lists of `context`, which can be newer than those of `variant`."""
    return replace(
        context,
        settings=variant.settings,
        inputs=variant.inputs._replace(config=context.document),
        target=variant.target,
        host=variant.host,
        is_partial=variant.is_partial,
        previous=context.previous and tuple(replace(item, target=variant.target) for item in context.previous),
    )
