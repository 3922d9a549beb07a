# cmake -DNAME=<name> -DSTEM=<path> -P embed.cmake
#
# Writes <path>.spv into <path>.inc, as a row of the table in modules.h.

file(READ "${STEM}.spv" hex HEX)
file(SIZE "${STEM}.spv" size)
string(REGEX REPLACE ".." "0x\\0," bytes "${hex}")
file(WRITE "${STEM}.inc" "{\"${NAME}\", {(const uint8_t[]){${bytes}}, ${size}}},\n")
