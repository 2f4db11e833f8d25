"""The pages: set-up, sign-in, the lists, a pull request's timeline and the overview."""
