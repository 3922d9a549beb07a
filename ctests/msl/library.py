"""Halyard's MSL functions, through its C API. HALYARD_LIBRARY names the shared library."""

import ctypes as c
import os
from enum import IntEnum

LIBRARY = c.CDLL(os.environ["HALYARD_LIBRARY"])
Kind = IntEnum("Kind", "UNIFORM STORAGE SAMPLER TEXTURE STORAGE_TEXTURE EXTERNAL VERTEX IMMEDIATES LENGTHS", start=0)
Setting = IntEnum(
    "Setting",
    "rename_symbols robustness zero_workgroup_memory guard_division strict_math vertex_pulling "
    "point_size sample_mask lengths_index",
    start=0,
)
ALL_STAGES = 7


class Refused(Exception):
    pass


class Allocator(c.Structure):
    _fields_ = [("self", c.c_void_p), ("control", c.c_void_p)]


class Span(c.Structure):
    _fields_ = [("data", c.c_char_p), ("length", c.c_size_t)]


class Resource(c.Structure):
    _fields_ = [(name, c.c_int32) for name in ("kind", "group", "binding", "buffer", "texture", "sampler")] + [
        ("reserved", c.c_uint32 * 2)
    ]


class Msl(c.Structure):
    _fields_ = [
        ("source", c.c_char_p),
        ("entry_point", c.c_char_p),
        ("resource_count", c.c_size_t),
        ("resources", c.POINTER(Resource)),
        ("allocation_count", c.c_size_t),
        ("allocations", c.POINTER(c.c_uint32)),
        ("stage", c.c_uint32),
        ("workgroup_size", c.c_uint32 * 3),
    ]


SYSTEM = Allocator(None, c.cast(LIBRARY.iree_allocator_system_ctl, c.c_void_p))


def call(name, *arguments):
    function = getattr(LIBRARY, name)
    function.restype = c.c_void_p
    status = function(*(it.encode() if isinstance(it, str) else it for it in arguments))
    if status:
        text, length = c.c_char_p(), c.c_size_t()
        LIBRARY.iree_status_to_string(c.c_void_p(status), c.byref(SYSTEM), c.byref(text), c.byref(length))
        raise Refused(text.value.decode())


def create(name, kind, *arguments):
    """The tests are short, so nothing that this makes is freed."""
    made = kind()
    call(name, *arguments, SYSTEM, c.byref(made))
    return made


def from_wgsl(wgsl, entry=None, layout=(), overrides=(), vertex_buffers=(), pixel_local=(), **settings):
    request = create("halyard_msl_request_create", c.c_void_p)
    for name, value in settings.items():
        call("halyard_msl_request_set", request, Setting[name], value)
    for group, binding, kind in layout:
        call("halyard_msl_request_add_binding", request, group, binding, kind, ALL_STAGES)
    for key, value in dict(overrides).items():
        call("halyard_msl_request_set_override", request, key, c.c_double(value))
    for slot, (stride, per_instance, attributes) in dict(vertex_buffers).items():
        call("halyard_msl_request_add_vertex_buffer", request, slot, stride, per_instance)
        for attribute in attributes:
            call("halyard_msl_request_add_vertex_attribute", request, slot, *attribute)
    for member, attachment in enumerate(pixel_local):
        call("halyard_msl_request_set_pixel_local_attachment", request, member, attachment)
    code = wgsl.encode()
    return create("halyard_msl_from_wgsl", c.POINTER(Msl), Span(code, len(code)), entry, request, None).contents


def from_program(program, entry=0, values=()):
    """`values` has a name or an id, and a value, for each constant to be set."""
    ordinal = c.c_size_t(entry if isinstance(entry, int) else 0)
    if isinstance(entry, str):
        call("halyard_program_find_entry_point", program, entry, c.byref(ordinal))
    texts = [str(part).encode() for pair in dict(values).items() for part in pair]
    pairs, count = (Span * len(texts))(*(Span(it, len(it)) for it in texts)), c.c_size_t(len(texts) // 2)
    return create("halyard_msl_from_program_with_values", c.POINTER(Msl), program, ordinal, count, pairs, None).contents


def from_file(path, entry=0, values=()):
    return from_program(create("halyard_program_load_file", c.c_void_p, str(path), None, None, None), entry, values)
