"""Write the site as files, from the same views and templates that a server uses."""
