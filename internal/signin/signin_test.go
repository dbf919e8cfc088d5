package signin

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestThePageEscapesItsText(t *testing.T) {
	w := httptest.NewRecorder()
	writePage(w, http.StatusOK, "<b>&")
	if !strings.Contains(w.Body.String(), "<p>&lt;b&gt;&amp;</p>") {
		t.Fatal(w.Body)
	}
}
