package pattern

// itemEnd returns the index after the single-byte item at p: a literal, a dot,
// a %-class or a [set].
func (m *Matcher) itemEnd(p int) int {
	switch m.pattern[p] {
	case '%':
		if p+1 == len(m.pattern) {
			m.fail("malformed pattern (ends with '%')")
		}
		return p + 2
	case '[':
		p++
		if m.at(p) == '^' {
			p++
		}
		// The first member may be ']' itself.
		for first := true; first || m.at(p) != ']'; first = false {
			if p >= len(m.pattern) {
				m.fail("malformed pattern (missing ']')")
			}
			if m.pattern[p] == '%' {
				p++
			}
			p++
		}
	}
	return p + 1
}

// accepts reports whether the subject has a byte at s that item matches.
func (m *Matcher) accepts(item string, s int) bool {
	m.spend(len(item))
	if s >= len(m.subject) {
		return false
	}
	c := m.subject[s]
	switch item[0] {
	case '.':
		return true
	case '%':
		return inClass(c, item[1])
	case '[':
		return inSet(c, item)
	default:
		return c == item[0]
	}
}

// inSet takes set with its brackets.
func inSet(c byte, set string) bool {
	members, wanted := set[1:len(set)-1], true
	if members[0] == '^' {
		members, wanted = members[1:], false
	}
	for i := 0; i < len(members); i++ {
		found := members[i] == c
		switch {
		case members[i] == '%':
			i++
			// After a range that ends in '%', the escaped byte can be the closing bracket.
			found = inClass(c, set[len(set)-1-len(members)+i])
		case i+2 < len(members) && members[i+1] == '-':
			found = members[i] <= c && c <= members[i+2]
			i += 2
		}
		if found {
			return wanted
		}
	}
	return !wanted
}

func inClass(c, class byte) bool {
	const lowerCase = 0x20
	letter := 'a' <= c|lowerCase && c|lowerCase <= 'z'
	digit := '0' <= c && c <= '9'
	var found bool
	switch class | lowerCase {
	case 'a':
		found = letter
	case 'c':
		found = c < ' ' || c == 0x7f
	case 'd':
		found = digit
	case 'l':
		found = letter && c&lowerCase != 0
	case 'p':
		found = '!' <= c && c <= '~' && !letter && !digit
	case 's':
		found = c == ' ' || '\t' <= c && c <= '\r'
	case 'u':
		found = letter && c&lowerCase == 0
	case 'w':
		found = letter || digit
	case 'x':
		found = digit || letter && c|lowerCase <= 'f'
	case 'z':
		found = c == 0
	default:
		return c == class
	}
	// An upper-case class is the complement of its lower-case one.
	return found == (class&lowerCase != 0)
}
