#!/bin/sh
name=$(hostname)
echo "${name} has booted." >/dev/console
