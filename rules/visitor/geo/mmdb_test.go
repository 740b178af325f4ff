package geo

// tinyDatabase returns an IPv4 database in which 0.0.0.0/1 has one record, made
// of the given keys and values, and nothing else has any.
func tinyDatabase(kind string, pairs ...string) []byte {
	const typeString, typeUint16, typeMap = 2 << 5, 5 << 5, 7 << 5
	text := func(file []byte, s string) []byte { return append(append(file, typeString|byte(len(s))), s...) }
	number := func(file []byte, key string, n byte) []byte { return append(text(file, key), typeUint16|1, n) }

	file := []byte{0, 0, 17, 0, 0, 1} // one node: the first record, and no record
	file = append(file, make([]byte, 16)...)
	file = append(file, typeMap|byte(len(pairs)/2))
	for _, s := range pairs {
		file = text(file, s)
	}
	file = append(file, "\xab\xcd\xefMaxMind.com"...)
	file = append(file, typeMap|5)
	file = text(text(file, "database_type"), kind)
	file = number(file, "binary_format_major_version", 2)
	file = number(file, "ip_version", 4)
	file = number(file, "node_count", 1)
	return number(file, "record_size", 24)
}
