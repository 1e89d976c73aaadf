"""The commands of loup-plot. Each module with a `main` is one."""
