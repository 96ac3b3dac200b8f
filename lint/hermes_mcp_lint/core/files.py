"""Bounded reads and atomic writes."""

import errno
import os
import signal
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hermes_mcp_lint.core.errors import CannotCheck

MEGABYTE = 1024 * 1024

_WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_CONTENT_HASH_ATTRIBUTES = ("security.ima", "security.evm")
"""The kernel derives these extended attributes from the content, so they are not copied."""
_TERMINATION_SIGNAL_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")
_COPYFILE_ACL = 1
_COPYFILE_XATTR = 4


def read_bytes(path: str, limit: int = MEGABYTE) -> bytes:
    """Read the regular file at `path`, up to `limit` bytes. A device or pipe is not opened, since that can block."""
    try:
        mode = os.stat(path).st_mode
        if not stat.S_ISREG(mode):
            kind = "a directory" if stat.S_ISDIR(mode) else "a device or a pipe"
            raise CannotCheck(f"is {kind}, not a regular file")
        with open(path, "rb") as file:
            content = file.read(min(os.fstat(file.fileno()).st_size, limit) + 1)
    except (OSError, ValueError) as error:
        raise CannotCheck(f"cannot be read: {describe_error(error)}") from None
    return enforce_size_limit(content, limit)


def enforce_size_limit(content: bytes, limit: int = MEGABYTE) -> bytes:
    if len(content) > limit:
        raise CannotCheck(f"is too large: the size limit is {limit // MEGABYTE} MB")
    return content


def describe_error(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)


@contextmanager
def _defer_termination() -> Iterator[None]:
    """Deliver termination signals after the block. A signal mask would not cover the other threads."""

    received_signals: list[int] = []
    previous_handlers = {
        number: signal.signal(number, lambda received, _: received_signals.append(received))
        for number in signal.Signals
        if number.name in _TERMINATION_SIGNAL_NAMES
    }
    try:
        yield
    finally:
        for number, handler in previous_handlers.items():
            signal.signal(number, handler)
        for received in received_signals:
            signal.raise_signal(received)


@_defer_termination()
def replace_file(path: str, content: bytes, previous: bytes | None) -> None:
    """Atomically write `content` to `path`, provided that it still contains `previous` (None: does not exist).

    A symlink is followed. The file keeps its mode, owner, extended attributes and ACL, or the write is refused.
    A termination signal takes effect once the temporary file is gone, which requires the main thread.
    """
    path = os.path.realpath(path)
    temporary_path = os.path.join(os.path.dirname(path), f".hermes-mcp-lint-{os.urandom(6).hex()}.tmp")
    try:
        if previous is None:
            _create_file(temporary_path, content, mode=0o666)
        else:
            _check_replaceable(path)
            _create_file(temporary_path, content, mode=0o600)
            _copy_metadata(path, temporary_path)
        if _read_if_exists(path) != previous:
            raise CannotCheck("cannot be written: the file changed after it was read")
        os.replace(temporary_path, path)
    except OSError as error:
        raise CannotCheck(f"cannot be written: {describe_error(error)}") from None
    finally:
        if os.path.exists(temporary_path):
            os.unlink(temporary_path)


def _check_replaceable(path: str) -> None:
    status = os.stat(path)
    if not (status.st_mode & _WRITE_PERMISSIONS and os.access(path, os.W_OK)):
        raise CannotCheck("cannot be written: the file is read-only")
    if status.st_nlink > 1:
        raise CannotCheck(
            f"cannot be written: the file has {status.st_nlink} hard links, and an atomic write would update only "
            "one; edit it by hand, or use a symlink"
        )


def _create_file(path: str, content: bytes, *, mode: int) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _copy_metadata(source_path: str, target_path: str) -> None:
    source = os.stat(source_path)
    target = os.stat(target_path)
    if (target.st_uid, target.st_gid) != (source.st_uid, source.st_gid):
        os.chown(target_path, source.st_uid, source.st_gid)
    try:
        _copy_extended_attributes(source_path, target_path)
    except OSError as error:
        message = f"cannot be written: its extended attributes or ACL cannot be preserved: {describe_error(error)}"
        raise CannotCheck(message) from None
    os.chmod(target_path, stat.S_IMODE(source.st_mode))


if sys.platform == "linux":

    def _copy_extended_attributes(source_path: str, target_path: str) -> None:
        """Give `target_path` exactly the attributes of `source_path`. Linux stores the ACL as one of them."""
        source_attributes = _read_extended_attributes(source_path)
        target_attributes = _read_extended_attributes(target_path)
        for name in target_attributes.keys() - source_attributes.keys():  # such as the directory's default ACL
            os.removexattr(target_path, name)
        for name, value in source_attributes.items():
            if target_attributes.get(name) != value:
                os.setxattr(target_path, name, value)

    def _read_extended_attributes(path: str) -> dict[str, bytes]:
        try:
            names = os.listxattr(path)
        except OSError as error:
            if error.errno == errno.ENOTSUP:
                return {}
            raise
        return {name: os.getxattr(path, name) for name in names if name not in _CONTENT_HASH_ATTRIBUTES}

else:

    def _copy_extended_attributes(source_path: str, target_path: str) -> None:
        """Call copyfile(3) on macOS. Python has no interface to extended attributes on other platforms."""
        if sys.platform == "darwin":
            import ctypes

            copyfile = ctypes.CDLL(None, use_errno=True).copyfile
            if copyfile(os.fsencode(source_path), os.fsencode(target_path), None, _COPYFILE_ACL | _COPYFILE_XATTR):
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _read_if_exists(path: str) -> bytes | None:
    if not os.path.exists(path):
        return None
    with open(path, "rb") as file:
        return file.read()


def iterate_ancestors(path: str) -> Iterator[str]:
    """Yield the absolute form of `path`, then each of its parent directories up to the root."""
    path = os.path.abspath(path)
    yield path
    while (parent := os.path.dirname(path)) != path:
        yield parent
        path = parent
