"""Takes what a reader has read into the file: screened, compared with what is stored, written."""
