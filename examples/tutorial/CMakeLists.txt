# The programs of docs/tutorial.md, with ../quickstart.c and ../model.
halyard_add_program(tutorial_stream stream.c)
halyard_add_program(tutorial_commands commands.c)
halyard_add_program(tutorial_glsl glsl.cc)
