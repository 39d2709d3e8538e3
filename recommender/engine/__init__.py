"""The numerics of recommendation: arrays in, arrays out, no Django."""
