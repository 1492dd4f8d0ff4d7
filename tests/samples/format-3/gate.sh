test -d lib
