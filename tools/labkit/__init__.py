# SPDX-License-Identifier: MIT
"""The code behind tools/lab."""
