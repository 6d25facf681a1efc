"""A regular package, or the one named `tests` that ppi-python installs would hide `tests.support`."""
