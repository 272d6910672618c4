"""The trusted core. Start at `rules`: it lists every way to make a theorem."""
