"""The system calls that a sandbox refuses, as a filter that libseccomp compiles (seccomp(2)).

No bot needs them, and they are where most ways out of a sandbox have been found.
"""

import ctypes
import os
import tempfile
from errno import ENOSYS, EPERM
from functools import cache

from maifi_udp.tournament.errors import MachineError

_REFUSED = """
    ptrace process_vm_readv process_vm_writev pidfd_getfd
    keyctl add_key request_key
    bpf perf_event_open userfaultfd
    mount umount umount2 pivot_root chroot open_by_handle_at
    open_tree move_mount fsopen fsconfig fsmount fspick mount_setattr
    unshare setns
    syslog acct quotactl uselib kexec_load init_module finit_module delete_module
"""
# Runtimes try these, and use an older call if the kernel seems to lack them. The flags of `clone3`
# lie in memory, where a filter cannot read them.
_SAID_TO_BE_MISSING = "clone3 io_uring_setup io_uring_enter io_uring_register"
_NEW_NAMESPACES = (0x20000, *(1 << bit for bit in range(25, 31)))  # Each CLONE_NEW flag.
_ALLOW = 0x7FFF0000
_FAIL_WITH = 0x50000
_MASKED_EQUAL = 7
_UNKNOWN = -1


class _Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("operator", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


@cache
def compiled_filter() -> bytes:
    """What bubblewrap's `--seccomp` reads. Raises `MachineError`."""
    hint = "install libseccomp 2.5 or later, as with `apt install libseccomp2`"
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise MachineError(f"the sandbox needs libseccomp; {hint}") from None
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_ALLOW))
    machine = os.uname().machine

    def check(status: int) -> None:
        if status < 0:
            raise MachineError(f"libseccomp cannot filter system calls ({status}); {hint}")

    def refuse(name: str, error: int, *when: _Comparison) -> None:
        call = library.seccomp_syscall_resolve_name(name.encode())
        if call != _UNKNOWN or error == ENOSYS:  # The newest of the others need a privilege anyway.
            array = (_Comparison * len(when))(*when)
            check(
                library.seccomp_rule_add_array(context, _FAIL_WITH | error, call, len(when), array)
            )

    try:
        if machine == "x86_64":  # Else a 32-bit program would be killed at its first call.
            check(library.seccomp_arch_add(context, library.seccomp_arch_resolve_name(b"x86")))
        for names, error in ((_REFUSED, EPERM), (_SAID_TO_BE_MISSING, ENOSYS)):
            for name in names.split():
                refuse(name, error)
        place_of_flags = 1 if machine.startswith("s390") else 0
        for flag in _NEW_NAMESPACES:
            refuse("clone", EPERM, _Comparison(place_of_flags, _MASKED_EQUAL, flag, flag))
        with tempfile.TemporaryFile() as file:
            check(library.seccomp_export_bpf(context, file.fileno()))
            file.seek(0)
            return file.read()
    finally:
        library.seccomp_release(context)
