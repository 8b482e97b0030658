"""The collapse experiment behind `ballhound latent`."""
