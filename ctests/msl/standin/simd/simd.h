// metal_stdlib already has what the generated code takes from this header.
