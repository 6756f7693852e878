"""The English resolver en-spoken. Load it with `asrcoref.Resolver("en-spoken")`."""
