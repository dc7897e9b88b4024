"""What other plugins left in the project. It is read, never written, and always optional."""
