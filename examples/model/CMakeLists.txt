halyard_add_program(model model.c)
