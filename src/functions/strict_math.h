#pragma once

/// Java's StrictMath fixes the method, and so the last digit, of these. The C library's are nearer the truth, and
/// differ from Spark's for about one argument in ten.
namespace lochan::functions {

double strict_exp(double x);
double strict_log(double x);
double strict_log10(double x);
double strict_cosh(double x);

}  // namespace lochan::functions
