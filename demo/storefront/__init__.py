"""The sample shop's own site, which embeds the widget as any other would."""
