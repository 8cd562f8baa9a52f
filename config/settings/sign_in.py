"""Staff sign-in through OpenID Connect."""
