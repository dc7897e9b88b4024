"""research.md as text: its outline, citations, snippets and findings. Nothing here touches the disk."""
