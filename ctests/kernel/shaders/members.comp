#version 450
layout(local_size_x = 1) in;
struct Range { float low; int high; };
layout(binding = 0) buffer Out { float o[]; };
layout(binding = 1) uniform Settings {
  Range range;
  mat2x3 columns;
  layout(row_major) mat2x3 rows;
  float weights[3];
  Range steps[2];
} settings;
layout(push_constant) uniform Pushed { float gain; Range window; mat2 turn; } pushed;

void main() {
  o[0] = settings.range.low + settings.range.high;
  o[1] = settings.columns[1][2] + 10 * settings.columns[0][1];
  o[2] = settings.rows[1][0] + 10 * settings.rows[0][1];
  o[3] = settings.weights[0] + 10 * settings.weights[2];
  o[4] = settings.steps[1].low + settings.steps[0].high;
  o[5] = pushed.gain * pushed.window.high + pushed.window.low + pushed.turn[1][0];
}
