"""The file formats that labels and translations come and go in."""
