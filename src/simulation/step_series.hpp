#pragma once

// Uneven series of steps, for a Trigger. Each function gives the first of them after `step`. All
// values are whole numbers, held in doubles because formulas compute them.

namespace loup {

/// The multiples of `period`, and the steps that lie `offset` after them.
double next_staggered(double step, double period, double offset);

/// From `start` on, `count` steps each time that the series grows by `factor`: the first multiples
/// of start, of start * factor, and so on. Throws InputError for values that give no such series.
double next_log_multiple(double step, double start, double count, double factor);

/// Likewise, but the steps within each factor lie evenly.
double next_log_even(double step, double start, double count, double factor);

/// Steps `gap` apart, from `first` up to `last`, and then kNever.
double next_in_stride(double step, double first, double last, double gap);

}  // namespace loup
