import os

import pytest

from helpers import Certificates

REAL_HOME = os.path.expanduser("~")
ISOLATED_PREFIXES = ("HERMES_", "GIT_", "GITHUB_", "PRE_COMMIT", "XDG_", "NO_COLOR")
CA_VARIABLE_NAMES = ("NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
NETWORK_VARIABLES = {
    name: value for name, value in os.environ.items() if name.upper().endswith("_PROXY") or name in CA_VARIABLE_NAMES
}

# Without cached bytecode, each of the thousands of subprocesses would compile the whole package.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Isolate each test from the machine's Hermes, git, proxy and CA settings, in an empty working directory."""
    home = tmp_path / "home"
    working_directory = tmp_path / "work"
    home.mkdir()
    working_directory.mkdir()
    monkeypatch.chdir(working_directory)
    for name in list(os.environ):
        if name.startswith(ISOLATED_PREFIXES) or name in NETWORK_VARIABLES:
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("HERMES_MANAGED_DIR", str(tmp_path / "managed"))
    monkeypatch.setenv("NO_PROXY", "*")
    return home


@pytest.fixture
def real_home(home, monkeypatch):
    """Restore HOME and the proxy and CA variables, for a test that installs packages."""
    monkeypatch.setenv("HOME", REAL_HOME)
    monkeypatch.delenv("NO_PROXY")
    for name, value in NETWORK_VARIABLES.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def certs(home):
    return Certificates(home / "certs")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"a skip is a failure in CI: {report.longrepr}"
    return report
