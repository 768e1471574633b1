threat_model: docs/t.md
exclude: &a ["*.c", b]
include: *a
gate: {fail_on: High}
