"""Devices, cores, downloads and plugins."""
