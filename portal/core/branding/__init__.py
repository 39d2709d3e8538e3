"""The university's name, logo and colour."""
