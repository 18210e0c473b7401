"""The equations of a document, with their roles and scopes."""
