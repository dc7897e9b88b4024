"""What one source file defines, imports and exports."""
