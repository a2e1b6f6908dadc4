//! The numbers behind the plots on the page.
