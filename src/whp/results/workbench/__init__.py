"""What the tools of `whp.workbench` find. The checker uses none of it."""
