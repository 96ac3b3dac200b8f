"""Finds and parses the files besides the config that decide what Hermes loads."""

import os
import time
from collections.abc import Iterator

from hermes_mcp_lint.check.plugin_files import PLUGIN_NAME, read_plugin_source
from hermes_mcp_lint.core.errors import CannotCheck
from hermes_mcp_lint.core.files import MEGABYTE
from hermes_mcp_lint.core.text import compute_sha256
from hermes_mcp_lint.document.document import Document
from hermes_mcp_lint.document.source import Source
from hermes_mcp_lint.hermes.deployment import DeploymentInputs, PluginFiles
from hermes_mcp_lint.hermes.deployment.json_files import JsonDocument
from hermes_mcp_lint.hermes.deployment.layers import has_invalid_agent_section
from hermes_mcp_lint.host.environment import Host
from hermes_mcp_lint.host.file_tree import FileTree
from hermes_mcp_lint.host.home import get_config_path, is_same_file

JSON_SIZE_LIMIT = 16 * MEGABYTE
_DIGEST_LENGTH = 15  # The masker treats a longer digest as a token.
_BACKUP_PREFIX = "config.yaml.good."


class SideFileLoader:
    """Loads the side files of one config from `tree`. A file that cannot be read adds a message to `errors`."""

    def __init__(self, tree: FileTree, host: Host, errors: list[str]) -> None:
        self._tree = tree
        self._host = host
        self._errors = errors

    def load_inputs(self, config: Document, path: str | None, *, is_overlay: bool) -> DeploymentInputs:
        """Return the inputs of `config`, which is saved at `path`."""
        inputs = DeploymentInputs(config, self._host.get_variable, bom_variable=self._host.bom_variable)
        if is_overlay or config.kind == "snippet":
            return inputs
        if managed_directory := self._host.managed_directory:
            inputs = inputs._replace(overlay=self._read_document(get_config_path(managed_directory)))
        if path is None or config.kind != "file":
            return inputs
        directory = os.path.dirname(path)
        if (home := self._host.home) and not self._host.is_off:
            if not is_same_file(home, directory or os.curdir):  # `path` is the target of a symlink in `home`.
                directory = home
            inputs = self._add_runtime_files(inputs, directory)
        inputs = inputs._replace(
            cron_jobs=self._read_document(os.path.join(directory, "cron", "jobs.json")),
            webhook_subscriptions=self._read_document(os.path.join(directory, "webhook_subscriptions.json")),
        )
        if any(layer.find_node(("plugins", "enabled")) for layer in _list_layers(inputs)):
            plugins_directory = os.path.join(directory, "plugins")
            inputs = inputs._replace(
                plugins=tuple(self._iterate_plugins(plugins_directory)),
                plugin_digests=frozenset(self._iterate_plugin_digests(plugins_directory, _list_layers(inputs))),
            )
            if self._is_own_plugin(os.path.join(plugins_directory, PLUGIN_NAME)):
                inputs = inputs._replace(serverless_plugins=frozenset([PLUGIN_NAME]))
        return inputs

    def _is_own_plugin(self, directory: str) -> bool:
        """Compares the code, since any plugin can have the same name and manifest."""
        if "plugin.yaml" not in self._list_directory(directory):
            return False
        try:
            source = self._tree.read_file(os.path.join(directory, "__init__.py"), MEGABYTE)
        except CannotCheck:
            return False
        return source is not None and source == read_plugin_source()

    def _add_runtime_files(self, inputs: DeploymentInputs, home: str) -> DeploymentInputs:
        """Add the backup and the schema cache, which Hermes writes on this machine, where they have an effect."""
        if inputs.config.discarded_by or has_invalid_agent_section(inputs.config):
            inputs = inputs._replace(backup=self._read_backup(home))
        if any("lazy" in layer.text for layer in _list_layers(inputs)):
            schema_cache = self._read_document(os.path.join(home, "cache", "mcp_schema_cache.json"))
            inputs = inputs._replace(schema_cache=schema_cache, timestamp=time.time())
        return inputs

    def _read_document(self, path: str) -> Document | None:
        is_json = path.endswith(".json")
        try:
            content = self._tree.read_file(path, JSON_SIZE_LIMIT if is_json else MEGABYTE)
            if content is None:
                return None
            source = Source.decode(path, content)
            if not is_json:
                return Document(source)
        except CannotCheck as error:
            self._errors.append(f"its side file {path} {error}")
            return None

        return JsonDocument(source)

    def _list_directory(self, directory: str) -> list[str]:
        try:
            return self._tree.list_directory(directory)
        except CannotCheck as error:
            self._errors.append(f"its side directory {directory} {error}")
            return []

    def _read_backup(self, home: str) -> Document | None:
        directory = os.path.join(home, "backups", "config")
        names = [name for name in self._list_directory(directory) if name.startswith(_BACKUP_PREFIX)]
        return self._read_document(os.path.join(directory, names[-1])) if names else None

    def _iterate_plugins(self, parent_directory: str, category: str = "") -> Iterator[PluginFiles]:
        """Yield the portable plugins in `<dir>` and `<category>/<dir>` below `parent_directory`."""
        for name in self._list_directory(parent_directory):
            directory = os.path.join(parent_directory, name)
            file_names = self._list_directory(directory)
            if "plugin.yaml" in file_names or "plugin.yml" in file_names:
                continue
            if "plugin.json" not in file_names:
                if not category:
                    yield from self._iterate_plugins(directory, category=name)
            elif manifest := self._read_document(os.path.join(directory, "plugin.json")):
                servers = self._read_document(os.path.join(directory, "mcp.json"))
                key = f"{category}/{name}" if category else name
                yield PluginFiles(key, os.path.abspath(directory), manifest, servers)

    def _iterate_plugin_digests(
        self, parent_directory: str, layers: list[Document], category: str = ""
    ) -> Iterator[tuple[str, str]]:
        """Yield the `plugin_digests` of the Python plugins in `<dir>` and `<category>/<dir>`."""
        for name in self._list_directory(parent_directory):
            directory = os.path.join(parent_directory, name)
            file_names = self._list_directory(directory)
            manifest_name = next((item for item in ("plugin.yaml", "plugin.yml") if item in file_names), None)
            if manifest_name is None:
                if not category and "plugin.json" not in file_names:
                    yield from self._iterate_plugin_digests(directory, layers, category=name)
            elif manifest := self._read_document(os.path.join(directory, manifest_name)):
                location = manifest.find_node(("name",))
                key = f"{category}/{name}" if category else name
                aliases = {key, str(location.node.to_value()) if location else key}
                if aliases := {alias for alias in aliases if any(alias in layer.text for layer in layers)}:
                    digest = compute_sha256(repr(list(self._iterate_modules(directory))).encode())
                    yield from ((alias, digest[:_DIGEST_LENGTH]) for alias in aliases)

    def _iterate_modules(self, package_directory: str) -> Iterator[tuple[str, bytes]]:
        """Yield the name and content of each Python file in `package_directory` and its subpackages."""
        for name in self._list_directory(package_directory):
            path = os.path.join(package_directory, name)
            if name.endswith(".py"):
                try:
                    if content := self._tree.read_file(path, JSON_SIZE_LIMIT):
                        yield name, content
                except CannotCheck as error:
                    self._errors.append(f"its side file {path} {error}")
            elif name.isidentifier() and not os.path.islink(path) and "__init__.py" in self._list_directory(path):
                yield from self._iterate_modules(path)


def _list_layers(inputs: DeploymentInputs) -> list[Document]:
    return list(filter(None, [inputs.config, inputs.overlay, inputs.backup]))
