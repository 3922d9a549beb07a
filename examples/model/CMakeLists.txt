halyard_add_program(model model.c)
halyard_add_program(model_cpp model.cc)
