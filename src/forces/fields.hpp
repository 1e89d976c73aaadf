#pragma once

#include "forces/field.hpp"

namespace loup {

/// The energy of these two is measured from the origin, with unwrapped positions.
FieldPointer uniform_field(const Vec3& acceleration, Group group = {});
FieldPointer constant_force(const Vec3& force, Group group = {});

/// a = -gm r / |r|^3, with r from the nearest image of the centre.
FieldPointer central_field(double gm, const Vec3& centre, Group group = {});

/// a = -rate v. It allows for the change of v over the lag, which makes it second order and stable
/// at any rate, provided that it is the last field.
FieldPointer drag(double rate, Group group = {});

/// f = -gamma v with the velocities as they are, which is first order.
FieldPointer viscous_force(double gamma, Group group = {});

/// Replaces the force along `axes`: by `force`, or by that plus the group's mean.
FieldPointer set_force(const Vec3& force, Axes axes, Group group = {});
FieldPointer average_force(const Vec3& force, Axes axes, Group group = {});

}  // namespace loup
