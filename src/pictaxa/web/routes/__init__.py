"""What the page asks of the server, a module to each job. Photos are named by their ids in the catalog."""
