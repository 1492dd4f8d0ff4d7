grep -q zero lib/zero.txt || { echo "FAIL: no zero"; exit 1; }
