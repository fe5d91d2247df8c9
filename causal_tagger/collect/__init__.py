"""The annotation site: `preparation` makes a project, `site` serves it, `results` reads it back."""
