grep -q one lib/one.txt
