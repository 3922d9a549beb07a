halyard_add_test(NAME layers.imports_point_downward COMMAND "${Python3_EXECUTABLE}" -B layers/check.py ../src)
