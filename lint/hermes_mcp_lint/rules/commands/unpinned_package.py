"""Packages and images without an exact version."""

from hermes_mcp_lint.deployment import Deployment
from hermes_mcp_lint.hermes.launchers import PackageSource, get_argument_path
from hermes_mcp_lint.hermes.server import Server
from hermes_mcp_lint.hermes.variables import is_unresolved
from hermes_mcp_lint.rules.commands.arguments import get_checkable_launch
from hermes_mcp_lint.rules.rule import Problem, Problems, Rule

_PIN_SYNTAX = {"npm": "`name@1.2.3`", "pypi": "`name==1.2.3`", "image": "`name:1.2.3` or `name@sha256:DIGEST`"}


def check_server(server: Server, deployment: Deployment) -> Problems:
    launch = get_checkable_launch(server)
    if launch is None:
        return

    for package in filter(None, (launch.package, *launch.additional_packages)):
        if package.is_pinned or package.source is PackageSource.LOCAL:
            continue
        if package.name.startswith("$") or is_unresolved(package.name + package.version):
            continue
        is_url = package.source is PackageSource.URL
        yield Problem(
            get_argument_path(package.index),
            cause=t"this {'image' if package.ecosystem == 'image' else 'package':public} has no exact version",
            consequence="each download may run different code",
            help="pin it to a full commit hash" if is_url else t"pin it, as in {_PIN_SYNTAX[package.ecosystem]:public}",
            severity="warning",
        )


RULE = Rule(
    "unpinned-package",
    "A package or container image has no exact version",
    "A team policy: an unpinned package or image runs any future release with the entry's credentials. An image is "
    "pinned by a digest, or by a tag with a three-part version or a commit hash.",
    bad='command: npx\nargs: [-y, "@example/files-mcp"]',
    good='command: npx\nargs: [-y, "@example/files-mcp@1.4.2"]',
    check_server=check_server,
    is_default=False,
    security_severity=4.0,
)
