"""What `import paclab` offers. It joins the layers below."""
