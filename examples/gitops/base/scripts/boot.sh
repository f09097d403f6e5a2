#!/bin/sh
echo "The shop has booted." >/dev/console
