"""Step 3: from columns of cells to ids, numbers and times."""
