"""The French resolver fr-spoken. Load it with `asrcoref.Resolver("fr-spoken")`."""
