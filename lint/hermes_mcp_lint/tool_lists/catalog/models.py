"""Types of catalog entries. Field names equal the keys of the JSON files; None and () mean that nothing is recorded."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple
from urllib.parse import parse_qs, urlsplit

from hermes_mcp_lint.hermes.variables import is_unresolved

type Ecosystem = Literal["npm", "pypi", "image"]
type Transport = Literal["streamable-http", "sse"]
type SourceKind = Literal["run", "package", "document", "registry"]


class Source(NamedTuple):
    kind: SourceKind
    reference: str
    """The command line of a `run`, the path in a `package`, the URL of a `document`, or a `registry`'s notice."""
    date: str
    """The ISO date on which the server was run or the source was read."""
    version: str | None = None
    """The package version for which the fact was established; None if no version is recorded for the fact."""


class CatalogTools(NamedTuple):
    """Tools that a server is known to have. Options and accounts change the list, so it never proves a name invalid."""

    read_only_hints: Mapping[str, bool | None]
    source: Source


class RequiredVariable(NamedTuple):
    name: str
    source: Source
    prevents_startup: bool = False
    """True if the server exits without the variable; False if it is only known that tool calls can fail."""
    alternatives: Sequence[str] = ()
    """Variables of which any one makes `name` unnecessary."""
    unless_arguments: Sequence[str] = ()
    """Server options or subcommands of which any one makes `name` unnecessary; `*` stands for any argument."""

    def is_satisfied(self, variable_names: Collection[str], server_arguments: Sequence[str]) -> bool:
        """Return whether the variables or the arguments that the server receives meet this requirement."""
        if any(name in variable_names for name in (self.name, *self.alternatives)):
            return True
        if "*" in self.unless_arguments:
            return bool(server_arguments)
        return any(argument.partition("=")[0] in self.unless_arguments for argument in server_arguments)


class RequiredArgument(NamedTuple):
    description: str
    """The missing argument, as the object of "add ... to `args`"."""
    consequence: str
    source: Source
    any_of: Sequence[str] = ()
    """Arguments of which any one meets the requirement; if empty, any argument does."""
    prevents_startup: bool = False
    unless_variables: Mapping[str, str] = {}
    """Variables of which any one, with this value, makes the argument unnecessary."""

    def is_satisfied(self, server_arguments: Sequence[str], variables: Mapping[str, object] = {}) -> bool:
        """An unresolved reference in `variables`, the server's environment, may have the required value."""
        for name, expected in self.unless_variables.items():
            if variables.get(name) == expected or is_unresolved(variables.get(name)):
                return True
        return any(not self.any_of or argument.partition("=")[0] in self.any_of for argument in server_arguments)


class DirectoryArguments(NamedTuple):
    """Arguments that name directories. The server exits if none of them exists."""

    source: Source
    options: Sequence[str] = ()
    """The options that take a directory; if empty, every positional argument is one."""


class CredentialVariables(NamedTuple):
    """Credential variables that the server reads but does not always require."""

    names: Sequence[str]
    source: Source


class Deprecation(NamedTuple):
    source: Source
    successor: str | None = None
    """The package name or URL that replaces the entry."""
    is_retired: bool = False
    """True if the endpoint was shut down; False if it is only deprecated and may still work."""


class AnonymousAccess(NamedTuple):
    """A query with which an endpoint needs no credential."""

    parameters: Mapping[str, Sequence[str]]
    """The values that each parameter must have; no values means that it must be absent."""
    source: Source

    def matches_url(self, url: str) -> bool:
        """A parameter with an unresolved reference may have the required values."""
        query = parse_qs(urlsplit(url.strip()).query)
        return all(
            set(query.get(name, ())) == set(values) or bool(values and any(map(is_unresolved, query.get(name, ()))))
            for name, values in self.parameters.items()
        )


class Authentication(NamedTuple):
    source: Source
    is_required: bool = False
    """True if a credential is necessary. A token in a header or in the URL may take the place of OAuth."""
    supports_oauth: bool = False
    requires_client_id: bool = False
    """True if OAuth needs a pre-registered client because dynamic client registration is unavailable."""
    rejects_client_metadata: bool = False
    """True if the provider is known not to accept a client metadata document in place of that client."""
    anonymous_access: AnonymousAccess | None = None
    required_headers: Sequence[str] = ()
    no_challenge_source: Source | None = None
    """Set if `initialize` and `tools/list` succeed without a token, so that no status 401 starts a login."""
    client_name_source: Source | None = None
    """Set if dynamic client registration accepts only client names that the provider has approved."""


class PackageEntry(NamedTuple):
    ecosystem: Ecosystem
    name: str
    programs: Sequence[str] = ()
    """Installed program names that identify the package; generic names such as `mcp` are omitted."""
    tools: CatalogTools | None = None
    required_variables: Sequence[RequiredVariable] = ()
    required_argument: RequiredArgument | None = None
    directory_arguments: DirectoryArguments | None = None
    optional_credentials: CredentialVariables | None = None
    dotenv_source: Source | None = None
    """Set if the server loads a `.env` file itself, which can supply `required_variables`."""
    deprecation: Deprecation | None = None

    @property
    def variable_names(self) -> set[str]:
        """The required variables and the optional credentials."""
        names = {variable.name for variable in self.required_variables}
        return names.union(self.optional_credentials.names if self.optional_credentials else ())


class EndpointEntry(NamedTuple):
    name: str
    url: str
    source: Source
    """The source of `url`, `transport` and `includes_subpaths`."""
    transport: Transport | None = None
    includes_subpaths: bool = False
    authentication: Authentication | None = None
    tools: CatalogTools | None = None
    deprecation: Deprecation | None = None
