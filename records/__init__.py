"""The run folder: its manifest, its log and its checkpoints."""
