package server

// routeJudge adds the routes of the judges.
func (s *Server) routeJudge() {}
