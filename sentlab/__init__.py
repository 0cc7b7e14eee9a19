"""All that runs, measures and presents the models of `lib`. docs/architecture.md has its layers."""
